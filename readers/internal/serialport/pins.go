package serialport

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"shelfd/internal/plumbing/disk"
)

var numbered = regexp.MustCompile(`^tty(USB|ACM)\d+$`)

// Numbered tells whether the kernel hands this name out in the order of plugging in.
func Numbered(path string) bool { return numbered.MatchString(filepath.Base(path)) }

// Pins remembers which USB socket each reader with a numbered port was found
// in, so that it keeps its shelf when ttyUSB0 and ttyUSB1 swap. It is a
// directory with a file for each reader; an empty name remembers nothing.
type Pins string

type pin struct {
	Configured string `json:"configured"`
	Socket     string `json:"socket"`
}

// Resolve returns the path at which to look for the reader now.
func (p Pins) Resolve(reader, configured string) string {
	own, pinned := readPin(p.file(reader))
	if p == "" || !pinned || own.Configured != configured {
		return configured
	}
	if _, err := os.Stat(own.Socket); err == nil {
		return own.Socket
	}
	// Its socket is empty. It may have been moved to another, unless that one is another reader's.
	socket := Stable(configured)
	entries, _ := os.ReadDir(string(p))
	for _, entry := range entries {
		if other, ok := readPin(filepath.Join(string(p), entry.Name())); ok && other.Socket == socket {
			return own.Socket
		}
	}
	return configured
}

// Keep notes that the reader has answered at its configured path.
func (p Pins) Keep(reader, configured string) error {
	found := pin{Configured: configured, Socket: Stable(configured)}
	if old, _ := readPin(p.file(reader)); p == "" || !Numbered(configured) || found.Socket == configured || old == found {
		return nil
	}
	text, err := json.Marshal(found)
	if err == nil {
		err = os.MkdirAll(string(p), 0o750)
	}
	if err == nil {
		err = disk.WriteFile(p.file(reader), text)
	}
	if err != nil {
		return fmt.Errorf("remember the reader's USB socket: %w", err)
	}
	return nil
}

func (p Pins) file(reader string) string {
	return filepath.Join(string(p), url.QueryEscape(reader)+".json")
}

func readPin(file string) (found pin, ok bool) {
	text, err := os.ReadFile(file)
	ok = err == nil && json.Unmarshal(text, &found) == nil
	return found, ok
}
