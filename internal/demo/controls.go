package demo

import (
	"context"
	"embed"
	"net/http"
	"time"

	"shelfd/internal/fault"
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
	// settled is closed once a lift can be seen.
	settled chan struct{}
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

// routes have no summaries, because the panel is no part of the API.
func (c *controls) routes() []httpapi.Route {
	return []httpapi.Route{
		panelFile("panel.js", "text/javascript"),
		panelFile("words.js", "text/javascript"),
		panelFile("panel.css", "text/css"),
		httpapi.JSON("GET /demo/state", web.RoleAdmin, "", httpapi.NoInput(c.state)),
		httpapi.JSON("POST /demo/actions/{name}", web.RoleAdmin, "", c.press),
	}
}

func panelFile(name, mediaType string) httpapi.Route {
	serve := func(w http.ResponseWriter, r *http.Request, _ httpapi.None) error {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		http.ServeFileFS(w, r, panelFiles, "panel/"+name)
		return nil
	}
	return httpapi.Raw("GET /demo/"+name, web.RoleAdmin, "", mediaType, serve)
}

func (c *controls) state(context.Context) (panelState, error) {
	holding := c.visitor.holding()
	return panelState{
		Holding:   holding,
		CanLift:   len(holding) < mostInHand,
		Unplugged: c.hardware.unplugged.Load(),
		UplinkCut: c.office.cut.Load(),
	}, nil
}

func (c *controls) press(ctx context.Context, button httpapi.Name) (panelState, error) {
	if err := c.act(ctx, button.Name); err != nil {
		return panelState{}, err
	}
	return c.state(ctx)
}

func (c *controls) act(ctx context.Context, action string) error {
	switch action {
	case "lift":
		select {
		case <-c.settled:
		case <-ctx.Done():
			return ctx.Err()
		}
		if !c.visitor.lift(time.Now()) {
			return fault.New(fault.Conflict, "", "there is nothing more to lift").WithFix("put something back first")
		}
	case "put-back":
		c.visitor.putBack(time.Now())
	case "unplug", "plug":
		return c.hardware.plug(action == "plug")
	case "cut":
		c.office.cut.Store(true)
	case "restore":
		return c.restoreUplink(ctx)
	default:
		return fault.New(fault.NotFound, "", "%.40q is not an action", action).
			WithFix("use lift, put-back, unplug, plug, cut or restore")
	}
	return nil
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
