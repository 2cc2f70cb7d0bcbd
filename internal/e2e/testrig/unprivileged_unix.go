//go:build unix

package testrig

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const nobody = 65534

// unprivileged runs a command in home, and not as root, which PostgreSQL refuses.
func unprivileged(t testing.TB, command *exec.Cmd, home string) *exec.Cmd {
	t.Helper()
	command.Dir = home
	giveAway(t, home)
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

// giveAway makes a file belong to the user of unprivileged commands.
func giveAway(t testing.TB, path string) {
	t.Helper()
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(path, nobody, nobody))
	}
}
