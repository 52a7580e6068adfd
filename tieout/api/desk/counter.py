import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import unquote

from tieout.activities.repair import Repairs
from tieout.activities.turns import Turns
from tieout.api.desk.admission import Admission
from tieout.api.watch import Watch
from tieout.api.workflow_client import WorkflowClient
from tieout.domain.access import DEFAULT_WORKSPACE, Caller, Role, Scope
from tieout.domain.errors import Forbidden, NotFound, Unauthorized
from tieout.reading.processes import Processes
from tieout.sandbox import Sandbox
from tieout.search import Index
from tieout.store import Shelf, Store

OPERATOR = "operator"


@dataclass(frozen=True)
class Desk:
    store: Store
    index: Index
    workflows: WorkflowClient
    watch: Watch
    inspector: Processes
    """For quick looks into a file, so that no parser runs in the serving process."""
    admission: Admission
    sandbox: Sandbox | None
    repairs: Repairs
    turns: Turns
    operator_token: str = field(default_factory=lambda: f"to_{secrets.token_urlsafe(32)}")
    """For the command line on this machine. It lasts as long as the process."""

    def admit(self, secret: str) -> Caller:
        """An operator's secret is "token/role/workspace"."""
        token, _, rest = secret.partition("/")
        role, _, workspace = rest.partition("/")
        if secrets.compare_digest(token.encode(errors="replace"), self.operator_token.encode()):
            return Caller(OPERATOR, unquote(workspace) or self.store.usual_workspace(), Role(role), name=OPERATOR)
        if caller := self.store.authenticate(secret):
            self.admission.count_request(caller.id)
            return caller
        raise Unauthorized("The key is missing, unknown, expired or revoked. Send one as “Authorization: Bearer KEY”.")


class Counter:
    """One caller at the desk."""

    def __init__(self, desk: Desk, caller: Caller) -> None:
        self.desk = desk
        self.caller = caller
        self.workspace = desk.store.workspace(caller.workspace)

    def require(self, *roles: Role) -> None:
        if not self.caller.has(*roles):
            raise Forbidden(
                f"This needs a key with the role {' or '.join(roles)} and no company pin. Ask an admin for one."
            )

    def require_workspace(self) -> None:
        """Only an operator can name one that is not there."""
        if self.caller.id == OPERATOR and self.workspace.name != DEFAULT_WORKSPACE and not self.workspace.exists():
            raise NotFound(f"There is no workspace “{self.workspace.name}”. Check its name, or ingest files into it.")

    def shelf(self, scope: Scope = Scope()) -> Shelf:
        return self.workspace.shelf(self.caller.narrow(scope, datetime.now(UTC)))
