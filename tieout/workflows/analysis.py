from tieout.workflows.flow import Brief, Drafted


async def analysis(brief: Brief) -> Drafted:
    raise NotImplementedError
