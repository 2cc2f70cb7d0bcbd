package sales

import (
	"context"
	"strconv"

	"shelfd/internal/catalog/upload"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// Routes serves the tills.
func (s *Service) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.ForTills(httpapi.JSON("POST /api/v1/sales", web.RoleStaff,
			"Report one receipt, whole or not at all; the same id again changes nothing", s.postReceipt)),
		httpapi.ForTills(httpapi.JSON("POST /api/v1/sales/import", web.RoleStaff,
			"Take the sales in a till's export", s.postFile)),
		httpapi.JSON("GET /api/v1/sales/imports", web.RoleStaff, "The latest imports of sales, newest first", s.listImports),
		httpapi.JSON("POST /api/v1/sales/imports/{id}/undo", web.RoleStaff,
			"Take back all that an import changed; doing so again changes nothing", s.postUndo),
	}
}

type receiptInput struct {
	Body Receipt `body:"loose" doc:"Whatever else a till sends, such as its customer, is dropped unread"`
}

func (s *Service) postReceipt(ctx context.Context, in receiptInput) (Outcome, error) {
	return s.Take(ctx, in.Body)
}

type fileInput struct {
	upload.Input
	Answers
}

func (s *Service) postFile(ctx context.Context, in fileInput) (*Report, error) {
	load := func(ctx context.Context, file upload.Request) (*Report, error) {
		return s.Import(ctx, Request{Request: file, Answers: in.Answers})
	}
	return upload.Handler(s.uploads, load)(ctx, in.Input)
}

// ImportList is the latest imports.
type ImportList struct {
	Imports []Import `json:"imports"`
}

type listInput struct {
	Limit int `query:"limit" default:"20" minimum:"1" maximum:"1000"`
}

func (s *Service) listImports(ctx context.Context, in listInput) (ImportList, error) {
	imports, err := s.findImports(ctx, `receipts > 0 ORDER BY id DESC LIMIT ?`, int64(in.Limit))
	return ImportList{imports}, err
}

func (s *Service) postUndo(ctx context.Context, in httpapi.ID) (Import, error) {
	id, err := strconv.ParseInt(in.ID, 10, 64)
	if err != nil {
		return Import{}, errNoImport
	}
	return s.Undo(ctx, id)
}
