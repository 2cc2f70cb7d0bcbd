// Package browser walks the real binary through its pages in headless Chromium. It has only tests.
package browser
