package app

import (
	"context"

	"shelfd/internal/config"
	"shelfd/internal/forward/send"
)

// overview gathers the store's present state, for destinations that want more than its events.
func (a *App) overview(ctx context.Context) (send.Overview, error) {
	settings := a.Settings.Current()
	overview := send.Overview{Name: settings.Name}
	all, err := a.Shelves.Shelves(ctx)
	for _, shelf := range all {
		overview.Shelves = append(overview.Shelves, send.ShelfState{ID: shelf.ID, Name: shelf.Name, Known: shelf.Known, Quantity: shelf.Quantity})
	}
	for _, reader := range a.Devices.List() {
		setting, _ := config.ReaderList.Find(settings.Lists, reader.Name)
		overview.Readers = append(overview.Readers, send.ReaderState{Name: reader.Name, Label: setting.Label, State: reader.State})
	}
	return overview, err
}
