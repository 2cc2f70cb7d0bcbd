package certificate

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestACertificateIsMadeOnceAndRenewalsAreFollowed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "https.pem")
	require.NoError(t, EnsureSelfSigned(path, []string{"first.local", "192.168.1.5"}))
	require.NoError(t, EnsureSelfSigned(path, []string{"other.local"}))
	config, err := Config(path, path)
	require.NoError(t, err)
	serves := func(name string) {
		t.Helper()
		pair, err := config.GetCertificate(nil)
		require.NoError(t, err)
		require.NoError(t, pair.Leaf.VerifyHostname(name))
	}
	replace := func(text []byte, age time.Duration) {
		require.NoError(t, os.WriteFile(path, text, 0o600))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	}
	serves("192.168.1.5")

	replace([]byte("half written"), 2*time.Hour)
	serves("first.local")
	_, err = Config(path, path)
	require.Error(t, err)

	renewed, err := selfSigned([]string{"second.local"})
	require.NoError(t, err)
	replace(renewed, time.Hour)
	serves("second.local")
}
