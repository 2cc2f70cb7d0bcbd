// Package demo runs a real appliance in a simulated store. Only the devices, the
// people and head office are simulated: they reach it as real ones would.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"shelfd/internal/app"
	"shelfd/internal/demo/shop"
)

// Options sets up a demo.
type Options struct {
	// Listen is a loopback address. Empty means DefaultListen, or any free port if that is taken.
	Listen string
	Log    *slog.Logger
	// Ready is told the web address.
	Ready func(address string)
}

// Run serves the demo until ctx ends, and leaves nothing behind.
func Run(ctx context.Context, options Options) (err error) {
	if options.Listen, err = chooseListen(options.Listen, DefaultListen); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "shelfd-demo-")
	if err != nil {
		return fmt.Errorf("%w; set TMPDIR to a directory that you may write to", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	s, err := shop.New()
	if err != nil {
		return err
	}
	office, err := openOffice()
	if err != nil {
		return err
	}
	defer office.close()
	hardware, err := openHardware(s, dir)
	if err != nil {
		return err
	}
	defer hardware.close()
	panel := &controls{visitor: &visitor{shop: s}, hardware: hardware, office: office, settled: make(chan struct{})}
	return serve(ctx, options, dir, panel)
}

func serve(ctx context.Context, options Options, dir string, panel *controls) (err error) {
	// A signal during the short set-up takes effect after it.
	setUp := context.WithoutCancel(ctx)
	s := panel.visitor.shop
	file, err := configure(s, dir, options.Listen, panel.hardware.readers, panel.office.url)
	if err != nil {
		return err
	}
	if err := seedArchive(setUp, s, file); err != nil {
		return fmt.Errorf("make the demo's history: %w", err)
	}
	appliance, err := app.Open(setUp, file, app.Options{Log: options.Log, Demo: true, Routes: panel.routes()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, appliance.Close()) }()
	panel.forwarder = appliance.Forwarder
	if err := setPlans(setUp, appliance, s); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	simulation, stop := context.WithCancel(ctx)
	defer stop()
	return appliance.Serve(ctx, func(address string) {
		running.Go(func() { _ = appliance.Reports.CatchUp(simulation) }) // a report's request counts what is left
		running.Go(func() { panel.hardware.run(simulation, appliance.Devices.BrokerAddress) })
		running.Go((&present{ctx: simulation, appliance: appliance, visitor: panel.visitor, settled: panel.settled}).run)
		options.Ready(address)
	})
}
