package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"shelfd/internal/config"
	"shelfd/internal/httpapi/control"
)

const (
	headerTimeout   = 10 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 3 * time.Second
	maxHeaderBytes  = 32 << 10
)

// Serve runs the appliance until ctx ends or a part fails. ready is told the web address once it listens.
func (a *App) Serve(ctx context.Context, ready func(address string)) error {
	public, handler, address, err := a.listenWeb()
	if err != nil {
		return err
	}
	defer public.Close()
	commands, err := control.Listen(a.Store.Dir())
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, running := errgroup.WithContext(running)
	for _, service := range a.services {
		group.Go(func() error {
			if err := service.run(running); err != nil && running.Err() == nil {
				return fmt.Errorf("%s: %w", service.name, err)
			}
			return nil
		})
	}
	group.Go(func() error { return a.serveHTTP(running, public, handler) })
	group.Go(func() error { return a.serveHTTP(running, commands, a.Web.Local()) })
	ready(address)

	select {
	case <-ctx.Done():
	case <-running.Done():
	}
	// The pipeline closes first: its last acknowledgements need the links, and
	// links that we close ourselves are not readers going down.
	_ = a.Pipeline.Close() // Close reports the fault
	stop()
	return group.Wait()
}

// WithClient answers work's requests in this process, and starts nothing else.
func (a *App) WithClient(ctx context.Context, work func(context.Context, *control.Client) error) error {
	listener, client := control.InMemory()
	serving, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- a.serveHTTP(serving, listener, a.Web.Local()) }()
	err := work(ctx, client)
	stop()
	return errors.Join(err, <-served)
}

func (a *App) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		// Requests end with ctx, so that event streams do not hold up a stop.
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    slog.NewLogLogger(a.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (a *App) listenFailure(err error) error {
	return a.file.Locate(config.Wrong("listen", "%v", err).
		WithFix("stop the program that uses this address, or choose another"))
}
