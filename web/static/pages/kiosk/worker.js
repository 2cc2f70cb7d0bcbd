// A service worker with one job: when the kiosk's browser starts before the appliance
// does, it shows a blank page that tries again, in place of the browser's error page.

const RETRY_SECONDS = 3;

function waitingPage() {
  const page = '<!doctype html><meta name="color-scheme" content="light dark"><title>shelfd</title>';
  return new Response(page, { headers: { 'Content-Type': 'text/html', Refresh: RETRY_SECONDS } });
}

self.addEventListener('install', () => self.skipWaiting());
self.addEventListener('fetch', (event) => {
  if (event.request.mode !== 'navigate') return;
  event.respondWith(fetch(event.request).then((response) => (response.status >= 500 ? waitingPage() : response), waitingPage));
});
