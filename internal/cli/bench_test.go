package cli

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBenchRefusesBadCallsBeforeMeasuring(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"archives"}, exitWrongCall, `"archives"`},
		{[]string{"--runs", "0"}, exitWrongCall, "give 1 to 100"},
		{[]string{"--flush-delay", "20s"}, exitWrongCall, "such as 20ms"},
		{[]string{"join"}, exitWrongCall, "give --postgres"},
		{[]string{"join", "--postgres", "mysql://user:secret@db.invalid/shop"}, exitWrongCall, "give --postgres"},
		{[]string{"archive", "--dir", absent}, exitFailed, "give --dir"},
	} {
		var out, complaint bytes.Buffer
		require.Equal(t, c.status, Main(append([]string{"bench"}, c.args...), nil, &out, &complaint), c.args)
		require.Contains(t, complaint.String(), c.says)
		require.NotContains(t, complaint.String(), "secret")
		require.Empty(t, out.String())
	}
}
