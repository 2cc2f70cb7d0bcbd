package pipeline_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/pipeline"
	"shelfd/readers"
	"shelfd/readers/broker"
)

const (
	goodMessage = `{"tag":"AA","present":true}`
	// The detector has taken in BB, and half of the next tag, when it panics.
	fatalMessage = `[{"tag":"BB","present":true},{"tag":"DEAD","present":true}]`
)

// recoveringPaths send a message by the ways whose goroutines recover from a panic.
var recoveringPaths = map[string]func(t *testing.T, manager *readers.Manager, message string){
	"broker": func(t *testing.T, manager *readers.Manager, message string) {
		running, err := broker.Listen(broker.Options{Address: "127.0.0.1:0", Admit: manager.Admit})
		require.NoError(t, err)
		testrig.NewPublisher(t, running.Addr().Port).Send("readers/broker/data", message)
	},
	"webhook": func(t *testing.T, manager *readers.Manager, message string) {
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_ = manager.Post(r.Context(), "webhook", "word", r.RemoteAddr, r.Body)
		}))
		answer, err := http.Post(server.URL, "application/json", strings.NewReader(message))
		require.NoError(t, err)
		require.NoError(t, answer.Body.Close())
	},
}

func TestAPanicInTheDetectorEndsTheProcessAndStoresNoneOfIt(t *testing.T) {
	for name, send := range recoveringPaths {
		t.Run(name, func(t *testing.T) {
			if dir := os.Getenv("PANICKING_ARCHIVE"); dir != "" {
				manager := startPanickingReader(t, dir, name)
				send(t, manager, goodMessage)
				send(t, manager, fatalMessage)
				return
			}
			dir := t.TempDir()
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), "PANICKING_ARCHIVE="+dir)
			output, _ := child.CombinedOutput()
			require.Equal(t, 2, child.ProcessState.ExitCode(), "%s", output)
			require.Contains(t, string(output), "panic: a bug in the detector")

			saved, err := testrig.ReopenStore(t, dir).State(t.Context())
			require.NoError(t, err)
			require.Len(t, saved.Items, 1)
			require.Equal(t, "AA", saved.Items[0].Tag)
		})
	}
}

type noJoin struct{}

func (noJoin) Join(time.Time, []events.Event) func() { return func() {} }

func startPanickingReader(t *testing.T, dir, name string) *readers.Manager {
	known, err := profiles.Load("")
	require.NoError(t, err)
	profile, err := known.Get("generic-presence")
	require.NoError(t, err)
	specs := []readers.Spec{{Name: name, Profile: profile, Webhook: name == "webhook", Password: "word"}}
	keyOf := func(tag string) events.ProductKey {
		if tag == "DEAD" {
			panic("a bug in the detector")
		}
		return ""
	}
	running, err := pipeline.Open(t.Context(), pipeline.Options{
		Store: testrig.ReopenStore(t, dir), Joiner: noJoin{}, Log: slog.New(slog.DiscardHandler), Clock: pipeline.MachineClock(),
		Settings: events.Settings{Readers: readers.Describe(specs), KeyOf: keyOf},
	})
	require.NoError(t, err)
	manager := readers.NewManager(readers.Options{Sink: running.Submit})
	require.NoError(t, manager.Apply(specs))
	return manager
}
