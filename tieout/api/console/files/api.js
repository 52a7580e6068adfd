export async function api(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = { "X-Tieout-Console": "1", ...(isJson && { "Content-Type": "application/json" }) };
  const response = await fetch(path, { method, headers, body: isJson ? JSON.stringify(body) : body });
  const reply = await response.json();
  if (response.status === 401 && path !== "session") dispatchEvent(new Event("signedout"));
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

export const get = (path) => api("GET", `v1/${path}`);
export const post = (path, body) => api("POST", `v1/${path}`, body);

export const session = { caller: null, is: (...roles) => !session.caller.company && roles.includes(session.caller.role) };
