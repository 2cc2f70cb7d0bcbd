package tlsconfig_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/plumbing/tlsconfig"
)

func writePEM(t *testing.T, kind string, data []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
	return path
}

func TestAClientTrustsTheAuthorityAndShowsItsCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	certFile := writePEM(t, "CERTIFICATE", server.Certificate().Raw)

	config, err := tlsconfig.Client(certFile, certFile, writePEM(t, "PRIVATE KEY", key))
	require.NoError(t, err)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: config}}
	answer, err := client.Get(server.URL)
	require.NoError(t, err)
	require.NoError(t, answer.Body.Close())
}

func TestAnUnusableFileNamesItsSetting(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.pem")
	wrong := writePEM(t, "NOTE", []byte("no certificate"))
	for _, c := range []struct{ caFile, certFile, key, text string }{
		{missing, "", "ca_file", missing},
		{wrong, "", "ca_file", "holds no PEM certificate"},
		{"", missing, "cert_file", missing},
	} {
		_, err := tlsconfig.Client(c.caFile, c.certFile, c.certFile)
		var unusable *tlsconfig.FileError
		require.ErrorAs(t, err, &unusable)
		require.Equal(t, c.key, unusable.Key)
		require.ErrorContains(t, err, c.text)
	}
}
