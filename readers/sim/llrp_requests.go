package sim

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"shelfd/readers/internal/llrp"
)

func (r *LLRP) answer(request llrp.Message) {
	if len(r.received) < 1000 {
		r.received = append(r.received, request.Bytes())
	}
	needsNoAnswer := request.Type == llrp.KeepaliveAck || request.Type == llrp.EnableReports
	if needsNoAnswer || slices.Contains(r.options.Ignore, request.Type) {
		return
	}
	refusal := r.options.Refuse[request.Type]
	if refusal == "" {
		refusal = r.obey(request)
	}
	code := 0
	if refusal != "" {
		code = 201
	}
	status := llrp.Parameter(llrp.Status, llrp.U16(code), llrp.U16(len(refusal)), []byte(refusal))
	response := llrp.Message{Type: request.Type + 10, ID: request.ID, Body: status}
	switch request.Type {
	case llrp.GetCapabilities:
		response.Body = slices.Concat(status, r.capabilities(), r.regulatory())
	case llrp.GetReaderConfig:
		response.Body = slices.Concat(status, r.antennaConfigs())
	case llrp.CustomMessage:
		response.Type = llrp.CustomMessage
		response.Body = slices.Concat(llrp.U32(llrp.Impinj), []byte{22}, status)
	case llrp.CloseConnection:
		response.Type = llrp.CloseResponse
		defer r.client.Close()
	}
	if len(r.answers) < 1000 {
		r.answers = append(r.answers, response.Bytes())
	}
	r.send(r.client, response)
}

// obey keeps to the order that the standard demands, and returns the reason for any refusal.
func (r *LLRP) obey(request llrp.Message) (refusal string) {
	unless := func(holds bool, reason string) {
		if !holds {
			refusal = cmp.Or(refusal, reason)
		}
	}
	switch request.Type {
	case llrp.CustomMessage:
		unless(r.options.Impinj, "unknown vendor")
		r.extended = refusal == ""
	case llrp.SetReaderConfig:
		_ = llrp.EachParameter(request.Body[min(1, len(request.Body)):], func(kind int, value []byte) {
			unless(kind != llrp.AntennaConfig || r.configureAntenna(value), "a transmitter setting is not valid")
			if kind == llrp.KeepaliveSpec && len(value) == 5 {
				r.keepalive = time.Duration(binary.BigEndian.Uint32(value[1:])) * time.Millisecond
			}
		})
	case llrp.DeleteROSpec:
		r.deleteInventory()
	case llrp.DeleteAccessSpec:
		unless(r.leftoverWrite != "", "no such AccessSpec")
		r.leftoverWrite = ""
	case llrp.AddROSpec:
		return r.addInventory(parseROSpec(request.Body))
	case llrp.EnableROSpec:
		r.enabled = r.inventory != nil
		unless(r.enabled, "no such ROSpec")
	case llrp.StartROSpec:
		unless(r.enabled, "the ROSpec is disabled")
		r.reading = r.enabled
	}
	return refusal
}

func (r *LLRP) capabilities() []byte {
	const model, version = 2001002, "7.6.1"
	maker := uint32(10642)
	if r.options.Impinj {
		maker = llrp.Impinj
	}
	return llrp.Parameter(llrp.DeviceCapabilities, llrp.U16(llrpPorts), llrp.U16(0), llrp.U32(maker), llrp.U32(model),
		llrp.U16(len(version)), []byte(version))
}
