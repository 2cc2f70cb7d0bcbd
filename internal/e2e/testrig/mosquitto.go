package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Mosquitto is a running broker.
type Mosquitto struct {
	*Process
	Port int

	program, config string
}

// StartMosquitto starts a broker that takes anyone. more is added to its config.
func StartMosquitto(t testing.TB, more string) *Mosquitto {
	t.Helper()
	m := &Mosquitto{Port: FreePort(t), program: Program(t, "mosquitto"), config: filepath.Join(t.TempDir(), "mosquitto.conf")}
	// Run as root, it would otherwise become a user who cannot read the test's files.
	text := fmt.Sprintf("user root\nlistener %d 127.0.0.1\nallow_anonymous true\nmax_queued_messages 1000000\nset_tcp_nodelay true\n%s\n", m.Port, more)
	require.NoError(t, os.WriteFile(m.config, []byte(text), 0o600))
	m.start(t)
	return m
}

// URL is the broker's address as a config names it.
func (m *Mosquitto) URL() string { return "mqtt://" + Address(m.Port) }

// Restart kills the broker if it runs, and starts it on the same port.
func (m *Mosquitto) Restart() {
	m.Kill()
	m.start(m.t)
}

func (m *Mosquitto) start(t testing.TB) {
	m.Process = Start(t, exec.Command(m.program, "-c", m.config))
	m.Await("Mosquitto listens", func() bool { return Listening(m.Port) })
}
