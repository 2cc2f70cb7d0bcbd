// Package api holds the routes that reach the appliance's services, one file a subject.
package api

import (
	"log/slog"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/internal/access"
	"shelfd/internal/devices"
	"shelfd/internal/enrich"
	"shelfd/internal/federation"
	"shelfd/internal/floor"
	"shelfd/internal/forward"
	"shelfd/internal/hotplug"
	"shelfd/internal/pipeline"
	"shelfd/internal/reports"
	"shelfd/internal/settings"
	"shelfd/internal/standing"
	"shelfd/internal/upkeep"
	"shelfd/store"
	"shelfd/web"
)

// Services is the parts of an appliance, as the routes see them.
type Services struct {
	Log       *slog.Logger
	Store     *store.Store
	Settings  *settings.Settings
	Join      *enrich.Joiner
	Federated *federation.Engine
	Standing  *standing.Engine
	Pipeline  *pipeline.Pipeline
	Catalog   Catalog
	Access    *access.Service
	Ports     Ports
	Reports   *reports.Service
	Forwarder *forward.Service
	Devices   *devices.Service
	Hotplug   *hotplug.Service
	Floor     *floor.Floor
	Keeper    *upkeep.Keeper
	Metrics   *prometheus.Registry

	// Warnings are asked, for each status request, about trouble that every page should show.
	Warnings []func() []Warning
	Demo     bool
}

// Routes lists every route of the package.
func (s *Services) Routes() []web.Route {
	return slices.Concat(
		s.statusRoutes(),
		s.catalogRoutes(),
		s.reportRoutes(),
		s.floorRoutes(),
		s.readerRoutes(),
		s.serialRoutes(),
		s.sessionRoutes(),
		s.accountRoutes(),
		s.pairingRoutes(),
		s.openAPIRoutes(),
		s.destinationRoutes(),
		s.transactionRoutes(),
		s.settingsRoutes(),
		s.sourceRoutes(),
		s.queryRoutes(),
		s.systemRoutes(),
	)
}
