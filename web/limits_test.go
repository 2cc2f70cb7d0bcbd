package web

import (
	"bufio"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// pipeWriter answers into a pipe, whose deadlines follow the test's clock.
type pipeWriter struct {
	*httptest.ResponseRecorder
	net.Conn
}

func (p pipeWriter) Write(data []byte) (int, error) { return p.Conn.Write(data) }

func TestAQuietStreamLivesOnAndAStalledClientIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, _ := newServer(t, true)
		near, far := net.Pipe()
		ended := make(chan time.Time)
		go func() {
			server.ServeHTTP(pipeWriter{httptest.NewRecorder(), far}, httptest.NewRequest(http.MethodGet, "http://localhost/api/v1/events/stream", nil))
			ended <- time.Now()
		}()
		lines := bufio.NewScanner(near)
		for heard := 0; heard < 10; {
			require.True(t, lines.Scan())
			if lines.Text() == ": alive" {
				heard++
			}
		}
		stalled := time.Now()
		require.Equal(t, KeepAliveEvery+writeTime, (<-ended).Sub(stalled))
	})
}
