// Service worker: when the server is unreachable, the kiosk's own files come from the copy it kept.

addEventListener("install", () => skipWaiting());

addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (pathname !== "/" && !pathname.startsWith("/static/")) return;
  const kept = async (otherwise) => (await caches.match(pathname)) ?? otherwise;
  event.respondWith(
    fetch(event.request).then(
      (response) => (response.status < 500 ? response : kept(response)),
      () => kept(Response.error()),
    ),
  );
});
