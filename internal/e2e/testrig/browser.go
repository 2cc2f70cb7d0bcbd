package testrig

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Browser is headless Chromium with one tab and a profile of its own. It finds
// things as a person does, by their words. A script error, or a breach of the
// content security policy, fails the test.
type Browser struct {
	t testing.TB
	// Context is for chromedp actions that the methods lack.
	Context context.Context
}

// OpenBrowser starts Chromium, in English and 1440 pixels wide, until the test ends.
func OpenBrowser(t testing.TB) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("accept-lang", "en-US"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	var listening sync.WaitGroup
	t.Cleanup(func() {
		stop()
		stopAllocator()
		listening.Wait()
	})
	require.NoError(t, chromedp.Do(ctx), "start Chromium")
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// Tests stop the appliance and send bad input, so a failed request is no fault.
			failedRequest := message.Source == "network" || strings.Contains(message.Text, "Failed to fetch dynamically imported module")
			if !failedRequest && (message.IsException() || message.Type == "error") {
				t.Errorf("the page reported: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	b := &Browser{t, ctx}
	b.Resize(1440, 900)
	return b
}

// Do runs chromedp actions that must succeed.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.Context, Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, actions...))
}

// UseToken makes the browser the administrator of an Appliance, with no sign-in.
func (b *Browser) UseToken(a *Appliance) {
	b.t.Helper()
	b.Open(a.URL("/healthz"))
	b.Eval(fmt.Sprintf("document.cookie = 'shelfd_session=%s; Path=/'", url.QueryEscape(Token)))
}

// Open loads a page.
func (b *Browser) Open(address string) {
	b.t.Helper()
	b.Do(chromedp.Navigate(address))
}

// Resize sets the viewport.
func (b *Browser) Resize(width, height int64) {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(width, height))
}

func (b *Browser) tryEval(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(b.Context, Patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
}

// Eval gives the value of a JavaScript expression, as text.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	value, err := b.tryEval(expression)
	require.NoError(b.t, err, expression)
	return value
}

// Await waits, across reloads, until a JavaScript expression is true.
func (b *Browser) Await(what, expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(50 * time.Millisecond) {
		value, err := b.tryEval("Boolean(" + expression + ")")
		if value == "true" {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s (last error: %v); the page says:\n%s", what, err, b.Text())
		}
	}
}

// Text is all that the page shows.
func (b *Browser) Text() string { return b.Eval("document.body.innerText") }

// See waits until the page shows each text.
func (b *Browser) See(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.Await(quoteJS(text), "document.body.innerText.includes("+quoteJS(text)+")")
	}
}

// SeeNo waits until the page does not show a text.
func (b *Browser) SeeNo(text string) {
	b.t.Helper()
	b.Await("the end of "+quoteJS(text), "!document.body.innerText.includes("+quoteJS(text)+")")
}

// findControl is a function that gives the visible control with a label, within the top dialog if one is open.
const findControl = `((selector, label) => {
	const scope = [...document.querySelectorAll('dialog[open]')].pop() ?? document;
	const names = (e) => [e.getAttribute('aria-label'), e.innerText, ...[...(e.labels ?? [])].map((l) => l.innerText)].map((name) => name?.trim());
	const usable = [...scope.querySelectorAll(selector)].filter((e) => (e.type === 'file' || e.checkVisibility()) && !e.disabled && !e.hasAttribute('aria-busy'));
	return usable.find((e) => names(e).includes(label)) ?? usable.find((e) => names(e).some((name) => name?.includes(label)));
})`

func control(selector, label string) string {
	return findControl + "(" + quoteJS(selector) + ", " + quoteJS(label) + ")"
}

// act waits for a control and runs statements on it, as e, in one step: a live page may redraw it at any time.
func (b *Browser) act(selector, label, statements string) {
	b.t.Helper()
	b.Await("the control "+quoteJS(label), "((e) => { if (e) { e.focus(); "+statements+" } return e; })("+control(selector, label)+")")
}

// Click presses the button, link or checkbox with a label.
func (b *Browser) Click(label string) {
	b.t.Helper()
	b.act("button, a, summary, input[type=checkbox], input[type=radio]", label, "e.click()")
}

// Fill types over the text of the field with a label.
func (b *Browser) Fill(label, text string) {
	b.t.Helper()
	b.act("input, textarea", label, "e.value = "+quoteJS(text)+"; "+announceChange)
}

// Choose picks an option, by its words or its value, in the list with a label.
func (b *Browser) Choose(label, option string) {
	b.t.Helper()
	b.act("select", label, fmt.Sprintf("e.value = [...e.options].find((o) => o.text === %[1]s || o.value === %[1]s).value; %s", quoteJS(option), announceChange))
}

const announceChange = "for (const name of ['input', 'change']) e.dispatchEvent(new Event(name, {bubbles: true}))"

// Upload gives a file to the page's first file field.
func (b *Browser) Upload(path string) {
	b.t.Helper()
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}

func quoteJS(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(quoted.String())
}
