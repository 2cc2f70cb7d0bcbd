package demo

import (
	"context"
	"embed"
	"net/http"
	"time"

	"shelfd/internal/forward"
	"shelfd/internal/forward/queue"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

//go:embed panel
var panelFiles embed.FS

// controls is what the panel's buttons act on.
type controls struct {
	visitor  *visitor
	hardware *hardware
	office   *office
	// forwarder is set before the routes are served.
	forwarder *forward.Service
}

// panelState is all that the panel shows.
type panelState struct {
	Holding   []string `json:"holding"`
	CanLift   bool     `json:"can_lift"`
	Unplugged bool     `json:"unplugged"`
	UplinkCut bool     `json:"uplink_cut"`
}

func (c *controls) routes() []web.Route {
	return []web.Route{
		panelFile("panel.js", "text/javascript"),
		panelFile("words.js", "text/javascript"),
		panelFile("panel.css", "text/css"),
		{Method: http.MethodGet, Path: "/demo/state", Role: web.RoleAdmin, Handler: c.show},
		{Method: http.MethodPost, Path: "/demo/actions/{action}", Role: web.RoleAdmin, Handler: c.act},
	}
}

func panelFile(name, mediaType string) web.Route {
	return web.Route{Method: http.MethodGet, Path: "/demo/" + name, Role: web.RoleAdmin, Handler: func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		http.ServeFileFS(w, r, panelFiles, "panel/"+name)
		return nil
	}}
}

func (c *controls) show(w http.ResponseWriter, _ *http.Request) error {
	holding := c.visitor.holding()
	return httpapi.Write(w, panelState{holding, len(holding) < mostInHand, c.hardware.unplugged.Load(), c.office.cut.Load()})
}

func (c *controls) act(w http.ResponseWriter, r *http.Request) error {
	switch action := httpapi.PathValue(r, "action"); action {
	case "lift":
		if !c.visitor.lift(time.Now()) {
			return httpapi.Errorf(http.StatusConflict, "there is nothing more to lift; put something back first")
		}
	case "put-back":
		c.visitor.putBack(time.Now())
	case "unplug", "plug":
		if err := c.hardware.plug(action == "plug"); err != nil {
			return err
		}
	case "cut":
		c.office.cut.Store(true)
	case "restore":
		if err := c.restoreUplink(r.Context()); err != nil {
			return err
		}
	default:
		return httpapi.Errorf(http.StatusNotFound, "%.40q is not an action; use lift, put-back, unplug, plug, cut or restore", action)
	}
	return c.show(w, r)
}

// restoreUplink spares the visitor the wait for the next retry.
func (c *controls) restoreUplink(ctx context.Context) error {
	c.office.cut.Store(false)
	statuses, err := c.forwarder.Statuses(ctx)
	for _, status := range statuses {
		if status.Name == headOffice && status.State == queue.Offline {
			return c.forwarder.Release(ctx, headOffice)
		}
	}
	return err
}
