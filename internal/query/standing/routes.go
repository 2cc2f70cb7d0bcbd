package standing

import (
	"cmp"
	"context"
	"slices"

	"shelfd/internal/config"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// Routes serves the queries' status. They are declared through the settings' routes.
func (s *Service) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/queries", web.RoleAdmin, "How each standing query fares", s.list),
		httpapi.JSON("GET /api/v1/queries/examples", web.RoleAdmin,
			"Ready-made standing queries. To switch one on, PUT its name and sql to /api/v1/settings/queries/{name}",
			listExamples),
		httpapi.JSON("POST /api/v1/queries/try", web.RoleAdmin,
			"Replay past events through a standing query, storing nothing", httpapi.BodyOnly(s.try)),
		httpapi.Command("POST /api/v1/queries/{name}/resume", web.RoleAdmin, "Start a stopped standing query again",
			func(_ context.Context, in httpapi.Name) error { return s.Resume(in.Name) }),
	}
}

type queryList struct {
	Queries []listedQuery `json:"queries"`
}

type listedQuery struct {
	Status
	Doubts []Doubt `json:"doubts,omitempty"`
}

func (s *Service) list(context.Context, httpapi.None) (queryList, error) {
	declared := s.declared.Load()
	list := queryList{[]listedQuery{}}
	for _, status := range s.Queries() {
		if at := slices.IndexFunc(declared.Queries, func(q config.Query) bool { return q.Name == status.Name }); at >= 0 {
			status.SQL = declared.Queries[at].SQL
		}
		_, doubts := resolveNames(status.SQL, declared.Shelves)
		list.Queries = append(list.Queries, listedQuery{status, doubts})
	}
	return list, nil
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

type trialResult struct {
	Replay
	Doubts []Doubt `json:"doubts,omitempty"`
}

func (s *Service) try(ctx context.Context, request replayRequest) (trialResult, error) {
	sql, doubts := resolveNames(request.SQL, s.declared.Load().Shelves)
	replay, err := s.Try(ctx, sql, cmp.Or(request.Events, defaultReplayEvents))
	return trialResult{replay, doubts}, err
}
