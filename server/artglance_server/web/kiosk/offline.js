// Service worker: when the server is unreachable or silent, the kiosk's own files come from the
// copy it kept.

const PATIENCE_MS = 3000;

// Pages that came from the copy take all their files from it, without waiting for each in turn.
const keptPages = new Set();

async function answer({ request, clientId, resultingClientId }, pathname) {
  const kept = await caches.match(pathname);
  if (!kept) return fetch(request);
  if (request.mode !== "navigate" && keptPages.has(clientId)) return kept;
  const silence = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetch(request).catch(() => null), silence]);
  if (response?.status < 500) return response;
  keptPages.add(resultingClientId || clientId);
  return kept;
}

addEventListener("install", () => skipWaiting());

addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (pathname === "/" || pathname.startsWith("/static/")) event.respondWith(answer(event, pathname));
});
