"""The MCP interface. Its tools make REST calls with the caller's own key, so no argument can widen their scope."""
