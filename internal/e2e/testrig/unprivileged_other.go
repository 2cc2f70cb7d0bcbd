//go:build !unix

package testrig

import (
	"os/exec"
	"testing"
)

func unprivileged(_ testing.TB, command *exec.Cmd, home string) *exec.Cmd {
	command.Dir = home
	return command
}

func giveAway(testing.TB, string) {}
