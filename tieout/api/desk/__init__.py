"""What a caller can do, whichever interface they come through. Roles, pins and ownership are enforced here."""

from tieout.api.desk.audits import Audits
from tieout.api.desk.counter import Counter, Desk
from tieout.api.desk.documents import Documents
from tieout.api.desk.library import Library
from tieout.api.desk.queries import Queries
from tieout.api.desk.questions import Questions
from tieout.api.desk.reviews import Reviews
from tieout.api.desk.rollouts import Rollouts

__all__ = ["Audits", "Counter", "Desk", "Documents", "Library", "Queries", "Questions", "Reviews", "Rollouts"]
