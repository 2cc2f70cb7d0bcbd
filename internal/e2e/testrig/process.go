// Package testrig starts real servers and the real binary for tests, all on loopback.
package testrig

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It is long because it is not a measurement.
const Patience = 60 * time.Second

// Program finds an installed program. Without it the test is skipped, or fails if CI is true.
// Extra places to look in may be given as glob patterns of directories.
func Program(t testing.TB, name string, places ...string) string {
	t.Helper()
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	for _, place := range append(places, "/usr/sbin") {
		if found, _ := filepath.Glob(filepath.Join(place, name)); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed", name)
	}
	t.Skipf("%s is not installed", name)
	return ""
}

// FreePort gives a port below the range that outgoing connections draw from,
// so that it is still free when a server is restarted on it. The test holds the
// UDP port of that number, which keeps other tests, in any process, from taking it.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 200 {
		port := 10_000 + rand.IntN(22_000)
		claim, err := net.ListenPacket("udp", Address(port))
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		if listener, err := net.Listen("tcp", Address(port)); err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
	t.Fatal("no free port")
	return 0
}

// Address is the loopback address of a port.
func Address(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// Listening reports whether a loopback port takes connections.
func Listening(port int) bool {
	link, err := net.DialTimeout("tcp", Address(port), time.Second)
	if err == nil {
		link.Close()
	}
	return err == nil
}

// WaitFor polls until done is true, and fails the test after Patience.
func WaitFor(t testing.TB, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(Patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}

// Process is a child that ends with its test.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	logPath string
	ended   chan struct{}
}

// Start runs a command with its output in a log, which is shown if the test fails.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, command: command, logPath: filepath.Join(t.TempDir(), "log"), ended: make(chan struct{})}
	log, err := os.Create(p.logPath)
	require.NoError(t, err)
	defer log.Close()
	command.Stdout = log
	command.Stderr = log
	require.NoError(t, command.Start())
	go func() {
		_ = command.Wait() // the status is kept in ProcessState
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.Kill()
		// A killed process cannot tell of a race by its status.
		if _, report, raced := strings.Cut(p.Log(), "WARNING: DATA RACE"); raced {
			t.Errorf("%s has a data race:%.8000s", filepath.Base(command.Path), report)
		}
		if text := p.Log(); t.Failed() && text != "" {
			t.Logf("%s said:\n%s", filepath.Base(command.Path), text[max(0, len(text)-3000):])
		}
	})
	return p
}

// Await waits until ready is true, and fails at once if the process ends first.
func (p *Process) Await(what string, ready func() bool) {
	p.t.Helper()
	WaitFor(p.t, what, func() bool {
		require.True(p.t, p.Running(), "%s ended before %s", p.command.Path, what)
		return ready()
	})
}

// Running reports whether the process has not ended.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Log is all that the process has printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath) // a log that is gone is empty
	return string(text)
}

// Signal sends a signal and does not wait.
func (p *Process) Signal(signal os.Signal) {
	_ = p.command.Process.Signal(signal) // it may have ended already
}

// Wait gives the exit status, and kills a process that does not end.
func (p *Process) Wait() int {
	select {
	case <-p.ended:
	case <-time.After(Patience):
		p.Kill()
	}
	return p.command.ProcessState.ExitCode()
}

// Stop sends SIGTERM and gives the exit status.
func (p *Process) Stop() int {
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Kill is kill -9.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.ended
}
