// OTLP's numbers, in protobuf and JSON alike. The SDK numbers span kinds differently.
export const KIND_INTERNAL = 1;
export const KIND_SERVER = 2;
export const STATUS_ERROR = 2;
