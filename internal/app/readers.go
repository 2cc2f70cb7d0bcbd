package app

import (
	"context"

	"shelfd/internal/devices"
	"shelfd/internal/devices/hotplug"
)

// openProfiles comes before the settings, which it checks.
func (a *App) openProfiles(context.Context) error {
	a.profiles = devices.NewProfiles(a.file, a.Log)
	a.checks = append(a.checks, a.profiles.Check)
	return nil
}

// openReaders comes after the pipeline, so that the detector learns of a reader before its first read.
func (a *App) openReaders(context.Context) error {
	a.Devices = devices.New(a.profiles, a.Settings, a.Pipeline, a.Log)
	a.add("readers", a.Devices)
	a.add("serial ports", hotplug.New(a.Devices, a.Settings, a.Log))
	return nil
}
