package proofs

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

const (
	inNamespace = "SHELFD_TEST_IN_NAMESPACE"
	// stuckAfter covers a few retries of a refused commit.
	stuckAfter = 4 * time.Second
)

// smallDisk mounts a tmpfs that only this test sees. To get the right to, it runs the test
// again in namespaces of its own, and then reports false: the work has been done there.
func smallDisk(t *testing.T, size string) (dir string, inside bool) {
	if os.Getenv(inNamespace) != "" {
		dir = t.TempDir()
		require.NoError(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size="+size))
		t.Cleanup(func() { require.NoError(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
		return dir, true
	}
	unshare := testrig.Program(t, "unshare")
	if output, err := exec.Command(unshare, "-Urm", "true").CombinedOutput(); err != nil {
		require.NotEqual(t, "true", os.Getenv("CI"), "no user namespaces: %s", output)
		t.Skipf("this user may not make the namespace that a tmpfs needs: %s", output)
	}
	again := exec.Command(unshare, "-Urm", os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), inNamespace+"=1")
	output, err := again.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return "", false
}

// fill takes all the room that is left.
func fill(t *testing.T, path string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(t, err)
	defer file.Close()
	_, err = io.Copy(file, rand.Reader)
	require.ErrorIs(t, err, syscall.ENOSPC)
}

func TestAFullDiskLosesNothingAndRecoversByItself(t *testing.T) {
	t.Parallel()
	dir, inside := smallDisk(t, "24m")
	if !inside {
		return
	}
	shop := testrig.NewAppliance(t, "")
	shop.DataDir = filepath.Join(dir, "data")
	shop.Configure(testrig.PresenceReader)
	publisher := testrig.NewPublisher(t, shop.Start().BrokerPort)
	reserve := filepath.Join(shop.DataDir, "reserve")
	ballast := filepath.Join(dir, "ballast")
	sent := 0
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	ready := func() bool { status, _ := shop.Request(http.MethodGet, "/readyz", ""); return status == http.StatusOK }
	place := func() (last mqtt.Token) {
		for range 100 {
			tag, _ := testrig.SGTIN(1, sent)
			last = publisher.Publish("readers/p/data", 1, false, fmt.Sprintf(`{"tag":%q,"present":true}`, tag))
			sent++
		}
		testrig.WaitFor(t, "an answer or a refusal", func() bool { return last.WaitTimeout(0) || !ready() })
		return last
	}
	shop.Await("room is set aside", func() bool { return exists(reserve) })

	fill(t, ballast)
	for exists(reserve) {
		require.True(t, place().WaitTimeout(testrig.Patience), "the reserve lets it go on")
	}

	fill(t, ballast)
	var refused mqtt.Token
	for stuck := false; !stuck; {
		refused = place()
		stuck = !refused.WaitTimeout(stuckAfter)
	}
	require.False(t, ready())
	require.Contains(t, shop.Must(http.MethodGet, "/api/v1/status", ""), "cannot_store")
	require.Less(t, len(shop.Events(events.Appeared)), sent)

	require.NoError(t, os.Remove(ballast))
	require.True(t, refused.WaitTimeout(testrig.Patience))
	require.NoError(t, refused.Error())
	require.Len(t, shop.Events(events.Appeared), sent)
	shop.Await("it is ready, with room set aside again", func() bool { return ready() && exists(reserve) })
	require.Zero(t, shop.Stop())
}
