package readers_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers"
	"shelfd/readers/sim"
)

const (
	uhfTag  = "3034257BF7194E4000001A85"
	cardTag = "9EB36E66"

	serialPatience, serialGlance = time.Minute, 10 * time.Millisecond
)

// serialBench is a manager whose reads are kept.
type serialBench struct {
	*readers.Manager
	t *testing.T

	mu    sync.Mutex
	reads map[string][]events.Read
}

// TestMain lifts the limit of one parallel test a core: these only wait on simulators.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "32"); err != nil {
		panic(err)
	}
	m.Run()
}

func together(t *testing.T, names []string, test func(t *testing.T, name string)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

func serialProfiles(t *testing.T, dir string) *profiles.Set {
	set, err := profiles.Load(dir)
	require.NoError(t, err)
	return set
}

// serialSpec takes a profile's name, or that of a simulated model.
func serialSpec(t *testing.T, model, url string) readers.Spec {
	profile, _, _ := strings.Cut(model, "/")
	found, err := serialProfiles(t, "").Get(profile)
	require.NoError(t, err)
	return readers.Spec{Name: "r", Profile: found, URL: url}
}

// userSpec is a reader whose profile is a user's file.
func userSpec(t *testing.T, text, url string) readers.Spec {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "mine.toml"), []byte(text), 0o600))
	profile, err := serialProfiles(t, dir).Get("mine")
	require.NoError(t, err)
	return readers.Spec{Name: "r", Profile: profile, URL: url}
}

func plugIn(t *testing.T, profile string) *sim.Serial {
	return plugInAt(t, profile, filepath.Join(t.TempDir(), "port"))
}

// plugInAt starts a simulator with something on it to report.
func plugInAt(t *testing.T, profile, path string) *sim.Serial {
	device, err := sim.NewSerial(profile, path)
	require.NoError(t, err)
	t.Cleanup(device.Unplug)
	device.SetTags(sim.SerialTag{ID: tagFor(profile)})
	device.SetGrams(1250)
	return device
}

func tagFor(profile string) string {
	switch profile {
	case "em4100":
		return "01C8F00800"
	case "nexmosphere":
		return "004"
	case "pn532", "mfrc522":
		return cardTag
	}
	return uhfTag
}

func startSerial(t *testing.T, specs ...readers.Spec) *serialBench {
	return startSerialIn(t, "", specs...)
}

func startSerialIn(t *testing.T, portsDir string, specs ...readers.Spec) *serialBench {
	b := &serialBench{t: t, reads: map[string][]events.Read{}}
	b.Manager = readers.NewManager(readers.Options{PortsDir: portsDir, Sink: func(report events.Report) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.reads[report.Reader] = append(b.reads[report.Reader], report.Reads...)
	}})
	require.NoError(t, b.Apply(specs))
	t.Cleanup(b.Close)
	return b
}

func (b *serialBench) until(what string, holds func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(serialPatience); !holds(); time.Sleep(serialGlance) {
		require.True(b.t, time.Now().Before(deadline), "%s; the status is %+v with %+v", what, b.status(), b.status().Fault)
	}
}

func (b *serialBench) status() readers.Status { return b.Statuses()[0] }

func (b *serialBench) readsOf(reader string) []events.Read {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.reads[reader])
}

// firstTags waits until tags have been read count times.
func (b *serialBench) firstTags(count int) (found []events.Read) {
	b.t.Helper()
	b.until("the reads arrive", func() bool {
		found = slices.DeleteFunc(b.readsOf("r"), func(read events.Read) bool { return read.Kind != events.ReadSeen })
		return len(found) >= count
	})
	return found[:count]
}

// next waits for a read of the kind that comes after this call.
func (b *serialBench) next(kind events.ReadKind) events.Read {
	b.t.Helper()
	return b.from("r", len(b.readsOf("r")), kind)
}

func (b *serialBench) from(reader string, start int, kind events.ReadKind) (found events.Read) {
	b.t.Helper()
	b.until("a read arrives", func() bool {
		for _, found = range b.readsOf(reader)[start:] {
			if found.Kind == kind {
				return true
			}
		}
		return false
	})
	return found
}

func (b *serialBench) never(kind events.ReadKind) {
	b.t.Helper()
	require.False(b.t, slices.ContainsFunc(b.readsOf("r"), func(read events.Read) bool { return read.Kind == kind }))
}

func (b *serialBench) fault(code string) readers.Fault {
	b.t.Helper()
	var fault *readers.Fault
	b.until("the fault is "+code, func() bool { fault = b.status().Fault; return fault != nil && fault.Code == code })
	require.NotEmpty(b.t, fault.Mend)
	return *fault
}

func (b *serialBench) warning(code string) (warning readers.Fault) {
	b.t.Helper()
	b.until("a warning is "+code, func() bool {
		for _, warning = range b.status().Warnings {
			if warning.Code == code {
				return true
			}
		}
		return false
	})
	return warning
}
