package api

import (
	"net/http"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/httpapi"
	"shelfd/store"
	"shelfd/web"
)

// TiePage is one page of the ties.
type TiePage struct {
	Ties []store.Tie `json:"ties"`
	Next string      `json:"next,omitempty"`
	// Products has those of the tied products that the catalogue knows.
	Products map[events.ProductKey]events.Product `json:"products,omitempty"`
}

// UnknownTags is the items that the catalogue cannot name.
type UnknownTags struct {
	Tags []store.UnknownTag `json:"tags"`
}

func (s *Services) tieRoutes() []web.Route {
	return []web.Route{
		catalogRoute(http.MethodGet, "/api/v1/ties", web.RoleStaff, s.listTies),
		catalogRoute(http.MethodGet, "/api/v1/ties/unknown", web.RoleStaff, s.listUnknownTags),
		catalogRoute(http.MethodPost, "/api/v1/ties/import", web.RoleStaff, importTable(s, s.Catalog.Ties.Import)),
		catalogRoute(http.MethodPut, "/api/v1/ties/{tag}", web.RoleStaff, s.tie),
		catalogRoute(http.MethodDelete, "/api/v1/ties/{tag}", web.RoleStaff, s.untie),
	}
}

func (s *Services) listTies(w http.ResponseWriter, r *http.Request) error {
	limit, err := catalogPageSize(r)
	if err != nil {
		return err
	}
	var page TiePage
	if page.Ties, err = s.Store.Ties(r.Context(), r.URL.Query().Get("after"), limit); err != nil {
		return err
	}
	if len(page.Ties) == limit {
		page.Next = page.Ties[limit-1].Tag
	}
	var keys []events.ProductKey
	for _, tie := range page.Ties {
		keys = append(keys, tie.Product)
	}
	if page.Products, err = s.Store.Products(r.Context(), keys); err != nil {
		return err
	}
	return httpapi.Write(w, page)
}

func (s *Services) listUnknownTags(w http.ResponseWriter, r *http.Request) error {
	limit, err := catalogPageSize(r)
	if err != nil {
		return err
	}
	tags, err := s.Store.UnknownTags(r.Context(), limit)
	if err != nil {
		return err
	}
	return httpapi.Write(w, UnknownTags{tags})
}

func (s *Services) tie(w http.ResponseWriter, r *http.Request) error {
	product, err := httpapi.Read[catalog.Ref](w, r)
	if err != nil {
		return err
	}
	tied, err := s.Catalog.Ties.Tie(r.Context(), httpapi.PathValue(r, "tag"), product)
	if err != nil {
		return err
	}
	return httpapi.Write(w, tied)
}

func (s *Services) untie(w http.ResponseWriter, r *http.Request) error {
	return httpapi.NoContent(w, s.Catalog.Ties.Untie(r.Context(), httpapi.PathValue(r, "tag")))
}
