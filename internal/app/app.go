// Package app wires the appliance together, in one visible order.
package app

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/events"
	"shelfd/internal/auth"
	"shelfd/internal/catalog/lookup"
	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/devices"
	"shelfd/internal/forward"
	"shelfd/internal/httpapi"
	"shelfd/internal/maintenance"
	"shelfd/internal/pipeline"
	"shelfd/internal/query/standing"
	"shelfd/internal/reports"
	"shelfd/internal/sales"
	"shelfd/internal/shelves"
	"shelfd/store"
	"shelfd/web"
)

// Options is what an App needs beside its config.
type Options struct {
	Log *slog.Logger
	// Token, if not empty, is an administrator's token.
	Token string
	// Demo turns sign-in off, and Routes adds to the routes.
	Demo   bool
	Routes []httpapi.Route
	// Clock, if not nil, replaces the machine's for the shelves, standing queries and retention.
	Clock func() events.Moment
	// Store, if not nil, is the archive of the config's data directory, already open. The App closes it.
	Store *store.Store
	// Write, if not nil, takes the place of the pipeline's commits, to measure what the archive costs.
	Write pipeline.Write
}

// App is an appliance. Open builds it and Serve starts it. Commands use one that
// is never started, so building must open no link and change no shelf.
type App struct {
	Log         *slog.Logger
	Metrics     *prometheus.Registry
	Store       *store.Store
	Settings    *settings.Settings
	Pipeline    *pipeline.Pipeline
	Web         *web.Server
	Ports       *httpapi.Ports
	Devices     *devices.Service
	Forwarder   *forward.Service
	Auth        *auth.Service
	Shelves     *shelves.Service
	Maintenance *maintenance.Service
	Join        *lookup.Joiner
	Standing    *standing.Engine
	Sales       *sales.Service
	Reports     *reports.Service

	file     config.Config
	options  Options
	profiles *devices.Profiles
	// checks test the settings; services run under Serve; closers run last to first.
	checks   []settings.Check
	services []service
	closers  []func() error
	routes   []httpapi.Route
	warners  []warner
}

// service runs until its context ends. If it returns an error, the appliance stops.
type service struct {
	name string
	run  func(context.Context) error
}

// Open locks the data directory and builds every part.
func Open(ctx context.Context, file config.Config, options Options) (*App, error) {
	if options.Clock == nil {
		options.Clock = pipeline.MachineClock()
	}
	a := &App{file: file, options: options}
	a.checks = append(a.checks, forward.Check)
	a.Log, a.Metrics = options.Log, newRegistry()
	steps := []func(context.Context) error{
		a.openStore,
		a.openProfiles,
		a.openSQL,
		a.openSettings,
		a.openJoin,
		a.openShelves,
		a.openStandingQueries,
		a.openCatalog,
		a.openReaders,
		a.openReports,
		a.openForwarder,
		a.openAccess,
		a.openUpkeep,
		a.openWeb,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, a.Close())
		}
	}
	return a, nil
}

// Close stores what is pending and unlocks the data directory.
func (a *App) Close() error {
	var errs []error
	for _, closer := range slices.Backward(a.closers) {
		errs = append(errs, closer())
	}
	a.closers = nil
	return errors.Join(errs...)
}

func (a *App) addService(name string, run func(context.Context) error) {
	a.services = append(a.services, service{name, run})
}

func (a *App) openStore(context.Context) (err error) {
	a.Store = a.options.Store
	if a.Store == nil {
		a.Store, err = store.Open(a.file.DataDir, store.Options{Site: a.file.Site, BackupDir: a.file.Path(a.file.Backup.Dir)})
		if err != nil {
			return err
		}
	}
	a.closers = append(a.closers, a.Store.Close)
	return nil
}

func (a *App) openSettings(ctx context.Context) (err error) {
	a.Settings, err = settings.Open(ctx, a.file, a.Store, a.checks...)
	if err != nil {
		return err
	}
	a.add("settings", a.Settings)
	return nil
}

func (a *App) openForwarder(context.Context) error {
	a.Forwarder = forward.New(a.Store, a.Log)
	a.add("forwarder", a.Forwarder)
	return nil
}

func (a *App) openReports(context.Context) error {
	a.Reports = reports.New(a.Store, reports.Options{Now: time.Now, Delay: reports.DefaultDelay, Log: a.Log})
	a.add("reports", a.Reports)
	return nil
}
