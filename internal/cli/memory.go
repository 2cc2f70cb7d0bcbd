package cli

import (
	"os"
	"runtime/debug"
)

// gcPercent is half of Go's own. A read allocates next to nothing, so the lower peak costs little time.
const gcPercent = 50

// spareMemory tunes the process for a small box, unless GOGC says otherwise.
func spareMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
