package standing

import (
	"cmp"
	"context"

	"shelfd/internal/httpapi"
	"shelfd/web"
)

// Routes serves the queries' status. They are declared through the settings' routes.
func (e *Engine) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/queries", web.RoleAdmin, "How each standing query fares", e.list),
		httpapi.JSON("GET /api/v1/queries/examples", web.RoleAdmin,
			"Ready-made standing queries. To switch one on, PUT its name and sql to /api/v1/settings/queries/{name}",
			listExamples),
		httpapi.JSON("POST /api/v1/queries/try", web.RoleAdmin,
			"Replay past events through a standing query, storing nothing", httpapi.BodyOnly(e.try)),
		httpapi.Command("POST /api/v1/queries/{name}/resume", web.RoleAdmin, "Start a stopped standing query again",
			func(_ context.Context, in httpapi.Name) error { return e.Resume(in.Name) }),
	}
}

type queryList struct {
	Queries []Status `json:"queries"`
}

func (e *Engine) list(context.Context, httpapi.None) (queryList, error) {
	return queryList{e.Queries()}, nil
}

type exampleList struct {
	Examples []Example `json:"examples"`
}

func listExamples(context.Context, httpapi.None) (exampleList, error) {
	examples, err := Examples()
	return exampleList{examples}, err
}

type replayRequest struct {
	SQL    string `json:"sql"`
	Events int64  `json:"events" default:"10000" maximum:"1000000" doc:"How many of the latest events to replay"`
}

func (e *Engine) try(ctx context.Context, request replayRequest) (Replay, error) {
	return e.Try(ctx, request.SQL, cmp.Or(request.Events, defaultReplayEvents))
}
