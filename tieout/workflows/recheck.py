from tieout.workflows.flow import Brief, Drafted


async def recheck(brief: Brief) -> Drafted:
    raise NotImplementedError
