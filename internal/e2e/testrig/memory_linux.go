package testrig

import (
	"fmt"
	"os"
	"strings"

	"github.com/stretchr/testify/require"
)

// RequirePeakBelow checks the most memory that the running process has held. The race detector's own is not judged.
func (p *Process) RequirePeakBelow(mebibytes int) {
	p.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	require.NoError(p.t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, err = fmt.Sscan(peak, &kibibytes)
	require.NoError(p.t, err)
	p.t.Logf("the peak was %d MiB", kibibytes>>10)
	if !raceDetector {
		require.Less(p.t, kibibytes>>10, mebibytes)
	}
}
