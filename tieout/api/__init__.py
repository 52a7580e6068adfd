"""REST, MCP, WeCom and the console: thin, over one desk and one client of the workflows."""
