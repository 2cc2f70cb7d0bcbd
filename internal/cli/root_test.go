package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheExitStatusTellsAWrongCallFromAFailure(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for _, call := range []struct {
		args   []string
		status int
	}{
		{[]string{"version"}, 0},
		{[]string{"--help"}, 0},
		{[]string{"serve", "--config", absent}, exitFailed},
		{[]string{"--config", absent, "catalog", "list"}, exitFailed},
		{[]string{}, exitWrongCall},
		{[]string{"serv"}, exitWrongCall},
		{[]string{"catalog"}, exitWrongCall},
		{[]string{"catalog", "export"}, exitWrongCall},
		{[]string{"backup"}, exitWrongCall},
		{[]string{"serve", "--fast"}, exitWrongCall},
	} {
		var stdout, stderr strings.Builder
		require.Equal(t, call.status, Main(call.args, strings.NewReader(""), &stdout, &stderr), call.args)
		require.Equal(t, call.status == 0, stdout.Len() > 0, "results go to standard output: %v", call.args)
		require.Equal(t, call.status != 0, stderr.Len() > 0, "messages go to standard error: %v", call.args)
	}
}
