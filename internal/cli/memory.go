package cli

import (
	"os"
	"runtime/debug"
)

// gcPercent is about a third of Go's own, which keeps a store of 250,000 items under 300 MiB.
const gcPercent = 35

// spareMemory tunes the process for a small box, unless GOGC says otherwise.
func spareMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
