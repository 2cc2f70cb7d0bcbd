//go:build !race

package child

import (
	"fmt"
	"os"
	"syscall"
)

// executable is the running binary, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

func confine() error {
	// The service asks to be spared when memory runs out, and its child should go first. A container may forbid this.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("500"), 0)
	if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: MaxMemory, Max: MaxMemory}); err != nil {
		return fmt.Errorf("limit the memory: %w", err)
	}
	return nil
}
