// Makes the browser's Back close the top dialog, not leave the page. One extra history entry serves all dialogs.
// It stays when they close, since going back then could cancel a link that was just followed.

const topDialog = () => [...document.querySelectorAll('dialog[open]')].at(-1);

let guarded = history.state === 'guard';

/** Call when a dialog opens. Back then sends it a `dismiss` event. */
export function guardBack() {
  if (history.state === 'guard') return;
  history.replaceState('guarded', '');
  history.pushState('guard', '');
  guarded = true;
}

addEventListener('popstate', ({ state }) => {
  const wentBack = guarded && state === 'guarded';
  guarded = state === 'guard';
  if (!wentBack) return;
  if (!topDialog()) return history.back();
  topDialog().dispatchEvent(new Event('dismiss'));
  if (topDialog()) guardBack();
});
