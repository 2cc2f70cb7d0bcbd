package app

import (
	"context"

	"shelfd/internal/devices/hotplug"
)

func (a *App) openHotplug(context.Context) error {
	a.Hotplug = hotplug.New(a.Devices, a.Settings, a.Log)
	a.addService("serial ports", a.Hotplug.Run)
	return nil
}
