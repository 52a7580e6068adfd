from tieout.workflows.flow import Brief, Drafted


async def deliberation(brief: Brief) -> Drafted:
    raise NotImplementedError
