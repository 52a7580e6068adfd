class Models:
    abilities: tuple[str, ...] = ()
    concurrency: int = 4
