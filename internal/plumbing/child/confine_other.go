//go:build !linux || race

package child

import "os"

func executable() (string, error) { return os.Executable() }

// confine sets no limit: other systems enforce none, and the race detector's own memory would count.
func confine() error { return nil }
