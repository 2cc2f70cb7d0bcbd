package settings

import (
	"context"
	"slices"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// Routes serves /api/v1/settings.
func (s *Settings) Routes() []httpapi.Route {
	return slices.Concat(
		[]httpapi.Route{
			httpapi.JSON("GET /api/v1/settings", web.RoleAdmin, "The settings in force, with secrets masked", s.view),
			httpapi.Command("PUT /api/v1/settings/store", web.RoleAdmin,
				"Replace the single settings; an empty value means the default", s.putStore),
		},
		listRoutes(s, config.ReaderList),
		listRoutes(s, config.ShelfList),
		listRoutes(s, config.DestinationList),
		listRoutes(s, config.SourceList),
		listRoutes(s, config.QueryList),
		listRoutes(s, config.TillList),
		listRoutes(s, config.ActionList),
	)
}

type view struct {
	Store config.Store `json:"store"`
	config.Lists
	Declared map[string][]string `json:"declared" doc:"For store and each list, what the config file sets"`
}

func (s *Settings) view(context.Context, httpapi.None) (view, error) {
	declared := map[string][]string{"store": s.file.DeclaredStoreKeys()}
	for _, list := range config.AllLists() {
		_, plural := list.Names()
		declared[plural] = list.Keys(s.file.Lists)
	}
	current := s.Current()
	return view{Store: current.Store, Lists: current.Lists, Declared: declared}, nil
}

func (s *Settings) putStore(ctx context.Context, in httpapi.Body[config.Store]) error {
	return s.SetStore(ctx, in.Body)
}

type nameInput struct {
	Name string `path:"name"`
}

type entryInput[E config.Entry] struct {
	Name string `path:"name"`
	Only string `query:"only" enum:"add,replace" doc:"Answer 409 rather than do the other"`
	Body E      `doc:"The keys of the entry's table in the config file. A masked secret keeps its value at the same server"`
}

func listRoutes[E config.Entry](s *Settings, list config.List[E]) []httpapi.Route {
	save := func(ctx context.Context, in entryInput[E]) error {
		if in.Name != in.Body.Key() {
			return fault.New(fault.Invalid, "", "the path names %q and the body %q", in.Name, in.Body.Key()).
				WithFix("use one name in both")
		}
		if !slices.Contains([]condition{"", onlyAdd, onlyReplace}, condition(in.Only)) {
			return fault.New(fault.Invalid, "", "only cannot be %q", in.Only).WithField("only").WithFix("give add or replace")
		}
		return put(ctx, s, list, in.Body, condition(in.Only))
	}
	remove := func(ctx context.Context, in nameInput) error { return Delete(ctx, s, list, in.Name) }
	path := "/api/v1/settings/" + list.Plural + "/{name}"
	return []httpapi.Route{
		httpapi.Command("PUT "+path, web.RoleAdmin, "Add or replace one "+list.Table, save),
		httpapi.Command("DELETE "+path, web.RoleAdmin, "Remove one "+list.Table, remove),
	}
}
