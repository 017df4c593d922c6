import { Injectable } from '@nestjs/common';
import { LogIdentity } from '../../platform/event-log/log-identity.js';
import { isSigned, signatureOf } from '../../platform/primitives/signatures.js';

/** A key holds an address and its signature. It works only for the user that it was signed for, on any node. */
@Injectable()
export class MediaKeys {
  constructor(private readonly identity: LogIdentity) {}

  keyOf(user: string, url: string): string {
    return `${signatureOf(this.identity.id, signedText(user, url))}.${Buffer.from(url).toString('base64url')}`;
  }

  urlOf(user: string, key: string): string | undefined {
    const [signature = '', encoded = ''] = key.split('.');
    const url = Buffer.from(encoded, 'base64url').toString();
    return isSigned(this.identity.id, signedText(user, url), signature) ? url : undefined;
  }
}

function signedText(user: string, url: string): string {
  return `media ${user} ${url}`;
}
