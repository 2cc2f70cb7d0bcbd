package app

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/net/netutil"

	"shelfd/internal/auth/certificate"
	"shelfd/internal/config"
	"shelfd/internal/httpapi"
	"shelfd/internal/plumbing/localname"
)

const (
	// maxConnections is for each port. Further ones wait for a place.
	maxConnections = 600
	selfSignedFile = "https.pem"
	networkRecheck = 5 * time.Second
)

func (a *App) hostNames() []string {
	own, _ := os.Hostname() // a box with no name is reached by its address
	listening, _, _ := net.SplitHostPort(a.file.Listen)
	return append([]string{own, listening, localname.Name()}, a.file.Web.Hosts...)
}

// listenWeb opens the public ports, and gives the address to tell people.
func (a *App) listenWeb() (net.Listener, http.Handler, string, error) {
	listener, err := net.Listen("tcp", a.file.Listen)
	if err != nil {
		return nil, nil, "", a.listenFailure(err)
	}
	a.Ports.HTTP = listener.Addr().String()
	var handler http.Handler = a.Web
	if a.file.Web.HTTPSListen != "" {
		if err := a.listenHTTPS(); err != nil {
			_ = listener.Close()
			return nil, nil, "", err
		}
		_, port, _ := net.SplitHostPort(a.Ports.HTTPS)
		handler = a.Web.BesideHTTPS(port)
	}
	a.answerToLocalName()
	return netutil.LimitListener(listener, maxConnections), handler, a.Ports.PublicURL(), nil
}

func (a *App) answerToLocalName() {
	responder := localname.Responder{Name: localname.Name(), Recheck: networkRecheck, Log: a.Log}
	for _, listening := range []string{a.Ports.HTTP, a.Ports.HTTPS} {
		if address, err := netip.ParseAddrPort(listening); err == nil && !address.Addr().IsLoopback() {
			responder.Listeners = append(responder.Listeners, address.Addr())
		}
	}
	if len(responder.Listeners) > 0 && !a.file.Web.NoLocalName {
		a.addService("local name", responder.Run)
	}
}

func (a *App) listenHTTPS() error {
	secure, err := a.tlsConfig()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", a.file.Web.HTTPSListen)
	if err != nil {
		return a.file.Locate(config.Wrong("https_listen", "%v", err).
			WithFix("stop the program that uses this address, or choose another").In("web"))
	}
	a.Ports.HTTPS = listener.Addr().String()
	a.addService("https", func(ctx context.Context) error {
		return a.serveHTTP(ctx, tls.NewListener(netutil.LimitListener(listener, maxConnections), secure), a.Web)
	})
	return nil
}

func (a *App) tlsConfig() (*tls.Config, error) {
	if own := a.file.Web; own.CertFile != "" {
		secure, err := certificate.Config(a.file.Path(own.CertFile), a.file.Path(own.KeyFile))
		if err != nil {
			return nil, a.file.Locate(config.Wrong("cert_file", "%v", err).
				WithFix("name a PEM certificate and its key, both readable by this user").In("web"))
		}
		return secure, nil
	}
	path := filepath.Join(a.Store.Dir(), selfSignedFile)
	names := append(append(a.hostNames(), "localhost", "127.0.0.1"), httpapi.NetworkAddresses()...)
	err := certificate.EnsureSelfSigned(path, names)
	var secure *tls.Config
	if err == nil {
		secure, err = certificate.Config(path, path)
	}
	if err != nil {
		return nil, a.file.Locate(config.Wrong("https_listen", "%v", err).
			WithFix("delete %s to have a new certificate made", path).In("web"))
	}
	return secure, nil
}
