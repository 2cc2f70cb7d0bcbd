package app

import (
	"context"

	"shelfd/internal/devices"
)

// openProfiles comes before the settings, which it checks.
func (a *App) openProfiles(context.Context) error {
	a.profiles = devices.NewCatalog(a.file, a.Log)
	a.checks = append(a.checks, a.profiles.Check)
	return nil
}

// openReaders comes after the pipeline, so that the detector learns of a reader before its first read.
func (a *App) openReaders(context.Context) error {
	a.Devices = devices.New(a.profiles, a.Settings, a.Pipeline, a.Log)
	a.Metrics.MustRegister(a.Devices.Collector())
	a.addWarnings(a.BrokerWarnings)
	a.warners = append(a.warners, a.Devices)
	a.addService("readers", a.Devices.Run)
	return nil
}
