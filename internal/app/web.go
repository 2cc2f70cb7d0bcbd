package app

import (
	"context"
	"net"
	"net/http"
	"time"

	"shelfd/internal/access"
	"shelfd/web"
)

func (a *App) openAccess(ctx context.Context) (err error) {
	a.Access, err = access.Open(ctx, a.Store, access.Options{Token: a.options.Token, Now: time.Now})
	return err
}

func (a *App) openWeb(context.Context) (err error) {
	a.Web, err = web.New(web.Options{
		Store: a.Store, Gate: a.Access, Demo: a.Demo, Log: a.Log,
		Routes: append(a.Routes(), a.options.Routes...),
	})
	return err
}

// listenWeb opens the public port, and gives the address to tell people.
func (a *App) listenWeb() (net.Listener, http.Handler, string, error) {
	listener, err := net.Listen("tcp", a.file.Listen)
	if err != nil {
		return nil, nil, "", a.listenFailure(err)
	}
	return listener, a.Web, "http://" + listener.Addr().String(), nil
}
