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
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(home, nobody, nobody))
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}
