package child_test

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
	"shelfd/internal/plumbing/child"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == child.Command {
		_ = child.Serve(os.Stdin, os.Stdout, func(name string) (child.Handler[string, string], error) { return actor(name), nil })
		return
	}
	m.Run()
}

// actor does what a request says.
type actor string

func (a actor) Handle(ctx context.Context, request string) string {
	switch request {
	case "panic":
		panic("a bad row")
	case "hang":
		time.Sleep(time.Hour)
	case "wait":
		<-ctx.Done()
	case "grow":
		var kept []string
		for range 2 * child.MaxMemory >> 20 {
			kept = append(kept, strings.Repeat("x", 1<<20))
		}
		return kept[0][:1]
	}
	return string(a) + " " + request
}

func (actor) Close() {}

func start(t *testing.T) *child.Process[string, string] {
	process, err := child.Start[string, string]("actor", "hello")
	require.NoError(t, err)
	t.Cleanup(process.Close)
	reply, err := process.Call(t.Context(), "shop")
	require.NoError(t, err)
	require.Equal(t, "hello shop", reply)
	return process
}

func TestACrashIsAnError(t *testing.T) {
	_, err := start(t).Call(t.Context(), "panic")
	require.ErrorContains(t, err, "its process ended (panic: a bad row")
}

func TestMemoryIsLimited(t *testing.T) {
	if runtime.GOOS != "linux" || raceDetector() {
		t.Skip("this build sets no limit")
	}
	_, err := start(t).Call(t.Context(), "grow")
	// Go's runtime does not always say why it dies.
	require.Regexp(t, "more than 384 MiB|SIGSEGV", err)
}

func TestAHungChildIsKilled(t *testing.T) {
	process := start(t)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := process.Call(ctx, "hang")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	testrig.WaitFor(t, "the child is gone", func() bool { return !process.Running() })
}

func TestCallsOverlap(t *testing.T) {
	process := start(t)
	go func() { _, _ = process.Call(t.Context(), "wait") }()
	for range 20 {
		_, err := process.Call(t.Context(), "again")
		require.NoError(t, err)
	}
}

func raceDetector() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
