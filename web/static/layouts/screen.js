// Starts a page that runs unattended, and so has nobody to press "try again".

const RETRY_MS = 3000;

// A browser remembers a module that failed to load, so only a reload mends it. It
// waits for the appliance, because a reload that fails would show the browser's error page.
async function reloadWhenServed() {
  const response = await fetch('/static/build', { cache: 'no-store' }).catch(() => null);
  if (response?.ok) location.reload();
}

try {
  const page = await import(`../pages/${document.documentElement.dataset.page}.js`);
  page.default(document.getElementById('page'));
} catch (error) {
  console.warn(error);
  setInterval(reloadWhenServed, RETRY_MS);
}
