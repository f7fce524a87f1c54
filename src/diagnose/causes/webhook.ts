import { evidenceFrom, lengthOf, type Diagnoser } from '../diagnosis.js';

export const slowWebhook: Diagnoser = ({ symptom, requests }) => {
  if (symptom !== 'webhook') return undefined;
  return {
    cause: 'webhook',
    culprit: requests[0]!.culprit,
    confidence: 'shown',
    explanation: 'Requests spent most of their time waiting for a webhook.',
    nextStep: "Read the webhook's own logs for this time, and check its CPU limit, replicas and timeoutSeconds.",
    evidence: evidenceFrom(requests, (request) => `${request.name} took ${lengthOf(request)}, mostly in webhook calls`),
  };
};
